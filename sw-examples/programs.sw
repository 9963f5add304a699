-- Programs: loops, branches and functions with named parameters.
|context> => |context: programs>

-- Halve an even number, or triple an odd one and add 1. How many steps lead to 1?
steps-to-one {the |number>} #=>
    the |steps> => |0>
    while( the |number> > |1> ):
        if( the |number> %% |2> == |0> ):
            the |number> => the |number> // |2>
        else:
            the |number> => the |number> ** |3> ++ |1>
        end:
        the |steps> => the |steps> ++ |1>
    end:
    the |steps>

steps-to-one(|27>)

-- The arrow :=> with an empty value forgets the lines of an earlier call.
report {the |numbers>} #=>
    the |lines> :=> |>
    for( the |start> in the |numbers> ):
        the |lines> .=> the |start> :_ steps-to-one(the |start>) __ |steps>
    end:
    the |lines>

report(|6> .. |8>)

-- A parameter lasts only as long as its call.
the |number>
