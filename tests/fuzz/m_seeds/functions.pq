(a, optional b as text) as any => try f(each _) catch (e) => try 1 otherwise if a then b else error e
