----------------------------------------
 |context> => |context: sw console>
----------------------------------------

----------------------------------------
 |context> => |context: orchard>
previous |context> => |context: empty>

grows |north field> => 3|apple> + |pear> + 0.5|quince>

grows |south field> => 2|apple> + 2|plum>
keeper |south field> => |Ines>

grows |east field> => |pear> + |quince> + 0.1|medlar>

grows |Zoë's plot> => |plum> + |梨> + -0.25|weeds>

grows |hill: upper> => |apple> + |pear> + |plum> + |medlar>

grows |hill: *> => |grass>
crops |hill: *> !=> how-many grows |_self>

grows |nursery> => |pip> . |sapling> + |graft>

grows |annex> #=> grows |north field> -- the same trees

 |apple> => |fruit: apple>
inverse-grows |apple> => |north field> + |south field> + |hill: upper>

keeper |a<3E;b<7C;c> => |two<0A;lines> + | padded > + |<5F;self>

keeper |> => |nobody>

weight |pip> => 5e-324|kg> + 1e+300|atoms> + 0|wishes>
inverse-grows |pip> => |nursery>

rows |fallow> :=> |>
rows |fallow> :.=> |>

rows |gappy> => |a> . |> . |b>

yield |*> #=>
    -- by the tree
    if( do-you-know grows |_self> ):
        2 grows |_self>
    else:
        |nothing>
    end:

inverse-grows |pear> => |north field> + |east field> + |hill: upper>
learn(|op: two words>, |pear>, |ripe>)

inverse-grows |quince> => |north field> + |east field>

inverse-grows |plum> => |south field> + |Zoë's plot> + |hill: upper>

inverse-grows |medlar> => |east field> + |hill: upper>

inverse-grows |梨> => |Zoë's plot>

inverse-grows |weeds> => |Zoë's plot>

inverse-grows |grass> => |hill: *>

inverse-grows |sapling> => |nursery>

inverse-grows |graft> => |nursery>

pair (*,*) #=> |_self1> . |_self2>

season (*) => |autumn>
tend {the |field>} #=> keeper the |field>
----------------------------------------

----------------------------------------
 |context> => |context: market>
previous |context> => |context: orchard>

sells |Ines> => 2|plum> + |apple>
----------------------------------------

----------------------------------------
 |context> => |context: empty>
previous |context> => |context: market>
----------------------------------------
