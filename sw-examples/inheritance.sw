-- Inheritance: when a ket has no rule of its own, ask what it is a kind of.
|context> => |context: animals>

kind-of |Pip> => |penguin>
kind-of |penguin> => |bird>
kind-of |wren> => |bird>
kind-of |bird> => |animal>

-- The top of the tree answers for itself, which ends the search.
moves-by |animal> => |walking>
moves-by |bird> => |flying>
moves-by |penguin> => |swimming>
moves-by |*> #=> moves-by kind-of |_self>

covering |animal> => |skin>
covering |bird> => |feathers>
covering |*> #=> covering kind-of |_self>

-- Anything else is simply an animal.
kind-of |*> => |animal>

moves-by (|Pip> . |wren> . |badger>)
covering |Pip>
(kind-of + kind-of^2 + kind-of^3) |Pip>
