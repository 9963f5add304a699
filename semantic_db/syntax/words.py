"""What a name looks like in a line that may be unfinished. The grammar has the last word."""

NAME = r"(?:[^\W\d_]|!(?!=))(?:[^\W_]|\?|(?!:?\.?=>|!=)[-+!.:_](?!=>)|[^\x00-\xbf\s])*+"
