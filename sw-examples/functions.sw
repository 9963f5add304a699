-- Functions and loops: rules that take whole values, and operators passed as kets.
|context> => |context: cafe>

-- Each star is an argument. The symbol __ joins two labels with a space.
dish (*,*) #=> |_self1> __ |_self2>
dish(|plum>, |tart>)

-- for calls an operator on every combination.
for(|plum> + |pear>, |tart> + |jam>, |op: dish>)

-- A body may have several indented lines. The last gives the answer.
order (*) #=>
    tab |table 1> +=> |__self>
    tab |table 1>

order (2|tea> + |plum tart>)
order |tea>

-- if evaluates both branches. To run only one, choose an operator and apply it.
greet |*> #=> |Welcome back,> __ |_self>
enrol |*> #=> learn(|op: regular>, |_self>, |yes>)
serve |*> #=> apply(if(regular |_self>, |op: greet>, |op: enrol>), |_self>)
serve |Nell>
serve |Nell>
