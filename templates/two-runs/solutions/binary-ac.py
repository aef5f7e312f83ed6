task, given = input().split()
if task == "encode":
    print(f"{int(given):b}", flush=True)
else:
    print(int(given[::-1], 2))
