def spread(a):
    return max(a) - min(a)
