-- An if-then machine: each node has patterns to match and a conclusion to draw.
|context> => |context: birds>

pattern |node: 1: 1> => |small> + |brown> + |red breast>
then |node: 1: *> => |robin>

-- Two patterns for one conclusion act as "or".
pattern |node: 2: 1> => |black> + |yellow beak>
pattern |node: 2: 2> => |brown> + |speckled> + |long tail>
then |node: 2: *> => |blackbird>

-- similar-input scores every pattern against its input, from 0 to 1.
similar-input[pattern] (|small> + |brown>)

-- The scores carry over to the conclusions.
then similar-input[pattern] (|small> + |brown>)

-- A threshold makes the machine strict: weak evidence gives no answer.
bird (*) #=> then drop-below[0.9] similar-input[pattern] |_self>
bird (|yellow beak> + |black>)
bird (|small> + |brown>)
