-- Journeys: operators are the edges of a graph, and a chain of them is a path.
|context> => |context: journeys>

bus |Ashby> => |Brook> + |Combe>
bus |Brook> => |Ashby>
train |Brook> => |Dunmouth>
train |Combe> => |Dunmouth> + |Elm>
ferry |Dunmouth> => |Far Isle>

-- Where do two legs lead? Each coefficient counts the ways of getting there.
(bus + train + ferry)^2 |Ashby>

-- Which operators lead from one place to another, and through where?
find-path-between(|Ashby>, |Far Isle>)
find-steps-between(|Ashby>, |Far Isle>)
