for guess in range(1, int(input()) + 1):
    if input(f"{guess}\n") == "correct":
        break
