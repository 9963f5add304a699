-- Plurals: one general rule, and exceptions that override it.
|context> => |context: plurals>

-- The symbol _ joins two labels.
plural |*> #=> |_self> _ |s>

-- A ket's own rule comes before the general one.
plural |goose> => |geese>
plural |sheep> => |sheep>

-- Between the two come rules for a category.
plural |fish: *> #=> extract-value |_self>

plural (|hen> + |goose> + |sheep> + |fish: trout>)

-- Coefficients pass through, so they can count things.
plural (3|hen> + 2|goose>)
list-to-words plural (|hen> + |goose> + |pig>)
