-- Weather: when coefficients are probabilities, an operator is a Markov chain.
|context> => |context: weather>

tomorrow |sun> => 0.8|sun> + 0.2|rain>
tomorrow |rain> => 0.4|sun> + 0.6|rain>

-- Two days after rain, and then in the long run.
tomorrow^2 |rain>
tomorrow^50 |rain>

-- The operator as a matrix, with one column for each of today's states.
matrix[tomorrow]

-- Counts become probabilities when they are scaled to add up to 1.
seen |last week> => |sun> . |sun> . |rain> . |sun> . |rain>
normalize seq2sp seen |last week>
