def spread(a):
    return 0
