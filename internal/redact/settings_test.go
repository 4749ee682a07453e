package redact

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// splitMarked returns a text without its « and », and the same with what is between them masked.
func splitMarked(marked string) (text, expected string) {
	return strings.NewReplacer("«", "", "»", "").Replace(marked), regexp.MustCompile(`(?s)«.*?»`).ReplaceAllString(marked, Mask)
}

func TestSettingShowsOnlyHarmlessValues(t *testing.T) {
	for key, marked := range map[string]string{
		"spark.sql.shuffle.partitions":            "2000",
		"spark.io.compression.codec":              "zstd",
		"dfs.blocksize":                           "268435456",
		"hadoop.security.authentication":          "kerberos",
		"hadoop.security.authorization":           "true",
		"hadoop.security.auth_to_local":           "RULE:[1:$1@$0](.*@EXAMPLE.ORG)s/@.*// DEFAULT",
		"dfs.namenode.keytab.file":                "/etc/nn.keytab",
		"spark.hadoop.fs.s3a.endpoint":            "https://s3.example:9000",
		"fs.s3a.aws.credentials.provider":         "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
		"spark.executorEnv.LD_LIBRARY_PATH":       "/opt/a:/opt/b",
		"spark.site.mode":                         "fast",
		"spark.site.limit":                        "4g",
		"spark.site.handshake":                    "«swordfish»",
		"spark.site.code":                         "«48151623»",
		"spark.executorEnv.SITE_HANDSHAKE":        "«swordfish»",
		"spark.sql.catalog.lake.handshake":        "«swordfish»",
		"spark.sql.site.value":                    "«Zx81kQ7pLm3vB9tRw2Yd»",
		"spark.sql.site.dbPw":                     "«swordfish»",
		"spark.hadoop.fs.azure.sas.data.store":    "«sv=1&sp=r»",
		"fs.azure.account.key.store":              "«abc==»",
		"ha.zookeeper.auth":                       "«digest:ops:abc»",
		"hadoop.site.keytab.contents":             "«BQIAAA==»",
		"spark.kafka.sasl.jaas.config":            `«Module required username="a" password="b";»`,
		"hive.site.jaas":                          `Module required username="a" password="«b c»";`,
		"spark.site.connection":                   "«Server=db;Uid=a;Pwd=b»",
		"spark.site.url":                          "jdbc:postgresql://db/x?user=ops&sslmode=require&sslpassword=«a;b c»&other=«abc»",
		"spark.site.mssql":                        "jdbc:sqlserver://db;databaseName=x;password=«a&b c»;encrypt=true",
		"spark.site.hook":                         "https://chat.example/hooks/«T0A1B2C3D4E5F6G7H8»",
		"spark.eventLog.dir":                      "s3a://AKID:«12/ab»@bucket/events",
		"spark.driver.extraJavaOptions":           `-XX:+UseG1GC -Dfile.encoding=UTF-8 -Dsite.handshake=«abc» -Da.password="«b c»" '-Db.other=«d e»'`,
		"spark.executor.extraJavaOptions":         "-agentlib:profiler -Dsite.handshake=«abc»",
		"SPARK_SUBMIT_OPTS":                       "${SPARK_SUBMIT_OPTS-} -Dsite.handshake=«abc»",
		"PYSPARK_SUBMIT_ARGS":                     "--conf spark.site.handshake=«abc» --conf=spark.site.other=«def» --conf spark.cores.max=4 pyspark-shell",
		"fs.du.interval":                          "600000",
		"SITE_OPTIONS":                            "-Xmx1g «swordfish»",
		"spark.yarn.appMasterEnv.SERVICE_ACCOUNT": `«{"id": "abc"}»`,
	} {
		value, expected := splitMarked(marked)
		if actual := Setting(key, value); actual != expected {
			t.Errorf("%s is shown as %s, expected %s", key, actual, expected)
		}
		pattern := regexp.MustCompile(BuildSparkPattern(map[string]string{key: value}))
		if value != expected && !pattern.MatchString(key) && !pattern.MatchString(value) {
			t.Errorf("Spark would show %s under %s", key, pattern)
		}
	}
}

func TestFindSecretsIncludesPartsAndEncodings(t *testing.T) {
	secrets := FindSecrets("spark.site.url", "jdbc:x://db/a?password=p%26ss-word")
	secrets = append(secrets, FindSecrets("spark.site.connection", "Server=db;Pwd=inner-1;Uid=a")...)
	for _, expected := range []string{"p%26ss-word", "p&ss-word", "inner-1"} {
		if !slices.Contains(secrets, expected) {
			t.Errorf("%q is not in %q", expected, secrets)
		}
	}
	if secrets := FindSecrets("spark.site.flavor", "executor"); len(secrets) > 0 {
		t.Errorf("a plain word under an unknown name would be masked everywhere: %q", secrets)
	}
}

func TestMessageLeavesSentencesIntact(t *testing.T) {
	for _, marked := range []string{
		"open /opt/ferry/secret: permission denied", "password authentication failed", `"token": unknown key`, "pass --password-stdin instead",
		`no driver for jdbc:x://db?pwd=«abc» or {"password": "«def»"}, nor «given-1»`,
	} {
		text, expected := splitMarked(marked)
		if actual := Message(text, "given-1"); actual != expected {
			t.Errorf("got %s, expected %s", actual, expected)
		}
	}
}

func TestWriterMasksSecretsThatSpanWrites(t *testing.T) {
	text, expected := splitMarked("a «given-1»\n-----BEGIN PRIVATE KEY-----\n«abc\ndef»\n-----END PRIVATE KEY-----\ndb.password=«last»")
	var output strings.Builder
	writer := NewWriter(&output, "given-1")
	for i := range len(text) {
		if _, err := writer.Write([]byte{text[i]}); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Flush(); err != nil || output.String() != expected {
		t.Errorf("got %q and %v, expected %q", &output, err, expected)
	}
}
