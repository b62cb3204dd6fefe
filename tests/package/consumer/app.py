import lapse

solve = lapse.Section("solve")
for _ in range(3):
    with lapse.range("step"), solve:
        pass
