"""Cross-validate gradient-boosted trees on churn.features, and save the best pipeline under /models."""

from pyspark.ml import Pipeline
from pyspark.ml.classification import GBTClassifier
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql import SparkSession


def main() -> None:
    spark = SparkSession.builder.appName("train churn").getOrCreate()
    # Every fourth customer is kept back, so that the scores can be judged on people whom the model never saw.
    training = spark.table("churn.features").where("customer % 4 != 0")
    trees = GBTClassifier(labelCol="churned", maxIter=5, stepSize=0.3, seed=7)
    search = CrossValidator(
        estimator=Pipeline(
            stages=[VectorAssembler(inputCols=["minutes", "trend", "complaints"], outputCol="features"), trees]
        ),
        estimatorParamMaps=ParamGridBuilder().addGrid(trees.maxDepth, [1, 3]).build(),
        evaluator=BinaryClassificationEvaluator(labelCol="churned"),
        numFolds=2,
        parallelism=2,
        seed=7,
    ).fit(training)
    search.bestModel.write().overwrite().save("/models/churn")
    print("cross-validated AUC by depth:", *(f"{auc:.3f}" for auc in search.avgMetrics))
    spark.stop()


if __name__ == "__main__":
    main()
