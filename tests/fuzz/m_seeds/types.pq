type function (a as table [b = {T}], optional c as [optional d, ...]) as nullable table (r)
