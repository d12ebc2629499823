[V = {1, [x = null]}] section S;
a = S!b; // note
[B = true] shared #"b c" = let x = @a in x;
