-- A shopping basket: coefficients are quantities, and recall multiplies and adds them.
|context> => |context: shopping>

price |bread> => 2.5|euro>
price |milk> => 1.25|euro>
price |egg> => 0.5|euro>

basket |Saturday> => 2|bread> + |milk>

-- The arrow +=> adds to a rule.
basket |Saturday> +=> 6|egg> + |milk> + |saffron>

basket |Saturday>
price basket |Saturday>

-- What is not known gives |>, so the total left something out. Find it.
exclude(rel-kets[price], basket |Saturday>)

-- What is still to buy, given what is at home?
stock |larder> => 4|egg> + 3|milk>
drop (basket |Saturday> - stock |larder>)
