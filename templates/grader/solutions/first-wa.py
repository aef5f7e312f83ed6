def spread(a):
    return max(a) - a[0]
