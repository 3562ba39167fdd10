import numpy as np


def reference(power, training, guard, false_alarm_rate):
    """Looks at one cell at a time."""
    count, reach, found = 2 * training, guard + training, []
    for row, line in enumerate(power):
        for cell in range(reach, len(line) - reach):
            noise = np.mean([line[cell + step] for step in range(-reach, reach + 1) if abs(step) > guard])
            # The chance that exponential noise alone would give so high a ratio.
            if (1 + line[cell] / noise / count) ** -count < false_alarm_rate:
                found.append((row, cell, line[cell] / noise))
    return dict(zip(["row", "cell", "ratio"], zip(*found, strict=True), strict=True))
