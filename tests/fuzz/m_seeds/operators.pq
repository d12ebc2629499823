a ?? b or not c and d = e < -f + g * h meta [] as any is nullable text
