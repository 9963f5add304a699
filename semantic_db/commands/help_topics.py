"""What `help` says about the language. Each text is laid out like a command's docstring."""

OVERVIEW = """\
Learn a rule   friends |Fred> => |Sam> + 2|Jo>      |Fred> is a ket
Add to it      friends |Fred> +=> |Max>             friends is an operator
Ask            how-many friends |Fred>              read from right to left
For any ket    circle |*> #=> friends^2 |_self>     worked out when asked"""

# The first word of each command, by heading. One that is not here is listed under the last.
COMMAND_GROUPS = {
    "Look": "dump display freq mfreq show trace",
    "Change": "undo create reset recover",
    "Contexts": "context icontext",
    "Files": "load reload save files cd ls load-text web-load web-files",
    "Results": "export draw save-plot save-as-dot",
    "Repeat": ". history i x id store",
    "Console": "help usage examples example quiet info quit",
}

TOPICS = {
    ("kets", "ket", "labels", "coefficients"): """\
A ket is a label between | and >, with a coefficient that is 1 unless written.

The part of a label before ": " is its category. |> is the empty ket, which is
the answer when nothing is known. Labels must match exactly, capitals included.

sa: 2|fruit: fig> + 0.5|fruit: fig>
2.5|fruit: fig>""",
    ("superpositions", "+", "-"): """\
+ and - make a superposition: a mix of kets, in which equal labels add up.

sa: 3|tea> + |jam> - |tea>
2|tea> + |jam>""",
    ("sequences", "."): """\
A full stop between values makes a sequence, which keeps order and repeats.

sa: sreverse (|ready> . |steady> . |go>)
|go> . |steady> . |ready>""",
    ("joining", "_", "__"): """\
_ joins two labels, and __ joins them with a space between.

sa: |tea> _ |pot> __ |lid>
|teapot lid>""",
    ("operators", "queries", "^"): """\
An operator turns kets into kets. In a row, they apply from right to left.

op^2 applies op twice, and (f + g) adds two operators' answers. An operator is
learned from rules or is built in; usage lists the built-ins.

sa: mother |Nell> => |Iris>
sa: mother |Iris> => |Maud>
sa: (mother + mother^2) |Nell>
|Iris> + |Maud>""",
    ("rules", "arrows", "=>", "learning"): """\
op |ket> => value learns a rule, in place of any that op had for that ket.

Outside a body, an empty value forgets the rule. The other arrows, each with its
own help, are +=> (add), -=> (take out), .=> (append), #=> (work out when
asked), !=> (work out once) and :=> (learn or forget).

sa: age |Ada> => |36>
sa: age |Ada>
|36>""",
    ("adding", "+=>"): """\
+=> adds to a rule's value, where => would replace it.

sa: likes |Ada> => |tea>
sa: likes |Ada> +=> |jam>
sa: likes |Ada>
|tea> + |jam>""",
    ("taking-out", "-=>"): """\
-=> takes labels out of a rule's value, whatever their coefficients.

A rule with no ket left is forgotten.

sa: likes |Ada> => 2|tea> + |jam>
sa: likes |Ada> -=> |tea>
sa: likes |Ada>
|jam>""",
    ("appending", ".=>"): """\
.=> puts a value at the end of a rule's sequence.

sa: route |bus> => |Mill>
sa: route |bus> .=> |Quay>
sa: route |bus>
|Mill> . |Quay>""",
    ("stored-rules", "#=>", "_self", "*"): """\
#=> stores a rule's body, to be worked out each time it is asked.

|_self> is the ket that was asked. A rule for |*> covers every ket without its
own, and one for |fish: *> a category. For a body of several lines, end the
line at the arrow, indent the body and finish with a blank line.

sa: plural |*> #=> |_self> _ |s>
sa: plural |hen>
|hens>""",
    ("memoizing", "!=>"): """\
!=> is like #=>, but learns each answer, so that it is worked out only once.

sa: loud |*> !=> to-upper |_self>
sa: loud |hey>
|HEY>
sa: dump |hey>
loud |hey> => |HEY>""",
    ("functions",): """\
A rule with stars in brackets takes whole values, as |_self1>, |_self2>, ...

sa: swap (*,*) #=> |_self2> . |_self1>
sa: swap(|salt>, |pepper>)
|pepper> . |salt>""",
    ("bound-functions", "{", "{}"): """\
A bound function names a rule for each argument, in curly brackets.

Those rules hold for the length of the call, and then the old ones are back.
The input to the call's right is in input |seq>.

sa: area {width |m>, depth |m>} #=> width |m> ** depth |m>
sa: area(|3>, |4>)
|12>""",
    ("blocks", "if", "else", "else:", "while", "for", "sfor", "end", "end:", "$"): """\
A body may hold if, while, for and sfor blocks. Each ends at a line end:

if( C ):              runs if C is |yes>, and may have an else: line
while( C ):           runs for as long as C is |yes>
for( op |k> in X ):   runs with op |k> set to each ket of X
sfor( op |k> in X ):  the same, for each position of a sequence

A line with only $ starts a body that runs at once. A blank line finishes it.

sa: $
:   size |n> => |1>
:   while( size |n> < |100> ):
:     size |n> => size |n> ** |2>
:   end:
:   size |n>
|128>""",
    ("infix", "++", "--", "**", "//", "%%", "^^", "..", ":_"): """\
Doubled symbols do arithmetic on the numbers in labels.

++ adds, -- subtracts, ** multiplies, // divides, %% gives the remainder and ^^
the power. .. gives a range, and :_ joins labels with ": ". All run from left to
right, so use brackets. -- needs one space on each side, or it starts a comment.

sa: (|2> ++ |3>) ** |4>
|20>
sa: |day> :_ (|1> .. |3>)
|day: 1> + |day: 2> + |day: 3>""",
    ("yes-or-no", "==", "!=", "<", "<=", ">", ">=", "&&", "||"): """\
== and != compare values, and < <= > >= compare numbers, giving |yes> or |no>.

&& (both) and || (either) combine the answers. Arithmetic is done first, then
comparisons, then these two. They skip the right side when the left decides.

sa: |1> ++ |2> == |3> && |5> < |4>
|no>""",
    ("empty-values", ":=>", ":.=>", "_=>"): """\
:=>, _=> and :.=> are like => and .=>, except for the empty value |>.

Given |>, :=> forgets the rule, _=> keeps it and :.=> appends an empty position.
=> keeps the rule in a body, and forgets it anywhere else.

sa: guest |room 1> => |Ada>
sa: guest |room 1> :=> |>
sa: guest |room 1>
|>""",
    ("contexts",): """\
A context is a named set of rules. Rules and queries use only the current one.

sa: |context> => |context: zoo>
sa: context
context list:
  sw console (1)
* zoo (1)""",
    ("comments",): """\
Two dashes start a comment, which runs to the end of the line.

sa: |tea> -- with milk
|tea>""",
    ("warnings", "strict"): """\
A likely mistake, such as an unknown operator, gets a warning.

Start with sdb --strict to make such warnings errors. sdb check FILE looks for
mistakes without running anything.

sa: how-many nosuch |tea>
|number: 0>""",
}
