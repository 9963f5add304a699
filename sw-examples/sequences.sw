-- Sequences: the symbol . keeps things in order, where + would mix them.
|context> => |context: sequences>

route |ferry> => |Harbour> . |Mill> . |Island>

-- The arrow .=> appends to a rule.
route |ferry> .=> |Lighthouse>

sreverse route |ferry>
sselect[2, 3] route |ferry>

-- An operator answers each position separately.
sights |Mill> => |wheel> + |bakery>
sights |Lighthouse> => |seals>
sights route |ferry>

-- Text splits into a sequence and merges back.
smerge sreverse ssplit |stressed>

-- Sequences are compared position by position.
simm(ssplit |boat>, ssplit |coat>)
