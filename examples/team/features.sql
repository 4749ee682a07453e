-- Loads /data/usage.csv into a partitioned table, and builds the feature table from that. It is safe to repeat.
create database if not exists churn;

create temporary view usage_csv (customer bigint, month string, minutes int, complaints int, churned int)
using csv options (path '/data/usage.csv', header 'true', mode 'FAILFAST');

create table if not exists churn.usage (customer bigint, minutes int, complaints int, churned int, month string)
using parquet partitioned by (month);

insert overwrite churn.usage select customer, minutes, complaints, churned, month from usage_csv;

create table if not exists churn.features (customer bigint, minutes double, trend double, complaints bigint, churned int)
using parquet;

insert overwrite churn.features
select
  customer,
  avg(minutes),
  (max_by(minutes, month) - min_by(minutes, month)) / greatest(min_by(minutes, month), 1),
  sum(complaints),
  max(churned)
from churn.usage
group by customer;
