"""Print a CSV of invented customers, three months each, in which churn depends on their usage.

Usage: python make_usage.py CUSTOMERS > usage.csv
"""

import csv
import math
import random
import sys

MONTHS = ("2026-10", "2026-11", "2026-12")


def main(customers: int) -> None:
    draw = random.Random(7)
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(("customer", "month", "minutes", "complaints", "churned"))
    for customer in range(customers):
        usual, trend, temper = draw.uniform(100, 900), draw.gauss(0, 0.2), draw.random()
        minutes = [max(0, round(usual * (1 + trend * i) + draw.gauss(0, 10))) for i in range(len(MONTHS))]
        complaints = [int(draw.random() < temper) for _ in MONTHS]
        # The planted signal: falling use and complaints drive people away. How much they talk does not.
        odds = math.exp(-2.5 - 9 * trend + 1.1 * sum(complaints))
        churned = int(draw.random() < odds / (1 + odds))
        for row in zip(MONTHS, minutes, complaints):
            out.writerow((customer, *row, churned))


if __name__ == "__main__":
    main(int(sys.argv[1]))
