#!/bin/bash
# The modeller's part, on the edge: from a generated CSV to a saved model.
set -euo pipefail
cd "$(dirname "$0")"
python make_usage.py 20000 | hdfs dfs -put -f - /data/usage.csv
spark-sql --name 'build churn features' -f features.sql
spark-submit train.py
