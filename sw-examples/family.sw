-- A family: a few facts, and general rules that work out the rest.
|context> => |context: family>

mother |Nell> => |Iris>
father |Nell> => |Owen>
mother |Theo> => |Iris>
father |Theo> => |Owen>
mother |Iris> => |Maud>
father |Iris> => |Cyril>
mother |Hugh> => |Maud>
father |Hugh> => |Cyril>

age |Nell> => |9>
age |Theo> => |12>
age |Iris> => |41>
age |Hugh> => |38>

-- Learn inverse-mother and inverse-father, which lead from a parent to the children.
find-inverse[mother, father]

-- A rule for |*> covers every ket, and #=> runs its body each time it is asked.
parents |*> #=> (mother + father) |_self>
children |*> #=> clean (inverse-mother + inverse-father) |_self>
siblings |*> #=> drop (clean children parents |_self> - |_self>)

-- Operators apply from right to left. First the grandparents, then the uncle.
parents^2 |Nell>
siblings parents |Nell>
table[name, age, parents, siblings] rel-kets[age]
