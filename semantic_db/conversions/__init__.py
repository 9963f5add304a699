"""Facts to and from other libraries' objects. Each module is imported only when it is used."""
