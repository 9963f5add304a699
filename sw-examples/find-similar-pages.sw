-- Find similar pages: two pages are alike when the same pages link to both.
load links.sw

-- For each page, learn which pages link to it (inverse-links-to).
find-inverse[links-to]

-- A page's wikivec is its in-links, with each title replaced by a short hash.
hash-op |*> #=> hash[6] inverse-links-to |_self>
map[hash-op,wikivec] rel-kets[inverse-links-to]

-- Save everything learnt so far, wikivecs included.
save wikivec.sw

-- Show the 30 best matches for Richard Feynman, as percentages.
-- The score is the number of shared in-links over the larger in-link count.
table[page,coeff] select[1,30] 100 self-similar[wikivec] |Richard_Feynman>
