[Unit price = t{0}?[a]?, if = r[[a], [b c]]? & [d]]
