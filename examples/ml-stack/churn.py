"""Keep invented customers in a Delta table, train XGBoost on them, and score them on the workers."""

import numpy as np
import pandas as pd
from delta.tables import DeltaTable
from pyspark.sql import SparkSession
from pyspark.sql.functions import pandas_udf
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

TABLE = "customers"
FEATURES = ["minutes", "complaints"]


def invent_customers(count: int) -> pd.DataFrame:
    random = np.random.default_rng(7)
    minutes, complaints = random.gamma(4, 50, count), random.poisson(1, count)
    churned = complaints - minutes / 100 + random.normal(0, 0.7, count) > 0
    return pd.DataFrame({"id": range(count), "minutes": minutes, "complaints": complaints, "churned": churned})


def main() -> None:
    # Delta's default of 50 suits tables of millions of files.
    spark = SparkSession.builder.config("spark.databricks.delta.snapshotPartitions", 2).getOrCreate()
    spark.createDataFrame(invent_customers(4000)).write.format("delta").mode("overwrite").saveAsTable(TABLE)
    table = DeltaTable.forName(spark, TABLE)
    written = table.history(1).first().version
    table.delete("id >= 3000")
    customers, before = spark.table(TABLE), spark.sql(f"SELECT * FROM {TABLE} VERSION AS OF {written}")
    print(f"{customers.count()} customers now, {before.count()} before the delete")

    training = customers.where("id % 4 != 0").toPandas()
    model = XGBClassifier(n_estimators=30, max_depth=3, n_jobs=1).fit(training[FEATURES], training["churned"])

    @pandas_udf("float")
    def risk(minutes: pd.Series, complaints: pd.Series) -> pd.Series:
        return pd.Series(model.predict_proba(pd.DataFrame({"minutes": minutes, "complaints": complaints}))[:, 1])

    scored = customers.where("id % 4 = 0").select("churned", risk(*FEATURES).alias("risk")).toPandas()
    print(f"AUC {roc_auc_score(scored['churned'], scored['risk']):.3f} on {len(scored)} customers kept out of training")
    spark.stop()


if __name__ == "__main__":
    main()
