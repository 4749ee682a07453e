package templates

// The folders in HDFS that the settings name.
const (
	EventLogDir      = "/spark/events"
	DriverLogDir     = "/spark/driver-logs"
	CatalogBackupDir = "/ferry/catalog"
	WarehouseDir     = "/user/hive/warehouse"
	YARNLogDir       = "/yarn/logs"
)
