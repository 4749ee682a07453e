package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ferry/templates"
)

func TestText(t *testing.T) {
	// What stands between « and » must be masked, and nothing else.
	for _, marked := range []string{
		"spark.authenticate.secret «two words»\nspark.master yarn\n",
		"  db.PASSWORD = «one \\\r\n  two»\r\nnext = 1\r\n",
		"#fs.s3a.access.key: «old»",
		"fs.azure.account.key.site.example «abc==»",
		"export AWS_SECRET_ACCESS_KEY=«'it'\"'\"'s\nlong'»\nexport A=b\n",
		"export OPTS='-Dssl.keyStorePassword=«a&b» -Dx=y'",
		"\"spark.ssl.keyPassword\" = \"«a \\\" b»\"\nname = \"prod\"",
		"token = «\"\"\"\na\"b\n\"\"\"»\nx = 1",
		"config = { \"a.secret\" = \"«x y»\", b = 1 }",
		"{\n  \"Secret\": \"«abc»\",\n  \"Tokens\": null,\n  \"b\": 1\n}",
		`{"spark.my.token":"«a b»","user":"ops"}`,
		"<property>\n<name>fs.s3a.secret.key</name>\n<value>«a\nb»</value>\n</property><property><name>a</name><value>b</value></property>",
		"<property><value>«x»</value><name> ssl.keystore.pass </name></property>",
		"<server><password>«p w»</password></server>",
		"<value>jdbc:postgresql://db/x?user=a&amp;password=«pw»&amp;ssl=true</value>",
		"url=jdbc:oracle:thin:app/«pw»@//db:1521/x",
		"GET https://ops:«p@ss»@nexus.example/simple?token=«abc»&page=2 failed",
		"INFO Runner: java --password «pw» --verbose -Dspark.authenticate.secret=«abc» Main",
		"(spark.hadoop.db.password,«a,b»)",
		"> Authorization: Bearer «abc.def»",
		"-----BEGIN OPENSSH PRIVATE KEY-----\n«abc\ndef»\n-----END OPENSSH PRIVATE KEY-----",
		"jdbc:sqlserver://db;user=a;pwd=«a&b c»;encrypt=true",
		"jdbc:sqlserver://db;PWD=«{a;b}}c}»;encrypt=true",
		"read https://a.blob.example/c?sv=2024&sig=«ab%2Fc»&sp=r failed",
		"clone https://«0123abcd»@git.example/x and s3a://AKID:«ab/cd»@bucket/x",
		`PlainLoginModule required username="a" password="«b c»";`,
		"java -Ddb.pw=«abc» -Dldap.bindPw=«def» -Dsite.credentials=«ghi» -Dzk.auth=«jkl» Main",
		`{"payload":"{\"pwd\":\"«abc»\",\"user\":\"ops\"}"}`,
		`.option("password", "«a b»").load()`,
		"CREATE TABLE t USING jdbc OPTIONS (user 'a', password '«abc»')",
		"> Cookie: «session=abc»",
		"curl -s -u ops:«abc» https://nexus.example -H 'X-Api-Key: «def»'",
		"KEYTAB_BASE64=«BQIAAA==»",
		"allowed=true ugi=ops (auth:SIMPLE) cmd=open PWD=/home/ops -Dhadoop.security.authorization=true",
		"tokenizer loaded with max_tokens=512",
		"abfss://container@account.example/x hdfs://a:8020,b:8020/user/a@b",
		"the worker said «given» twice: «givengiven»",
		"dfs.block.access.token.enable true\nhdfs://master:8020/user/a@b",
		"INFO security.NMTokenSecretManagerInRM: Rolling the key for tokens",
		"\tat org.apache.hadoop.security.token.Token.renew(Token.java:498)",
	} {
		text, expected := splitMarked(marked)
		if actual := Text(text, "given", ""); actual != expected {
			t.Errorf("got\n%s\nexpected\n%s", actual, expected)
		}
	}
}

func TestNoPartOfASecretSettingShowsButItsChangeDoes(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"Ж", " ", "'", `"`, `\`, "\n", "\r", "=", "#", "<", "&", "[", "]", "</value>", `"""`, "'''"}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SampledFrom([]string{templates.SparkDefaults, templates.HadoopEnv, templates.HadoopPolicy}).Draw(t, "file")
		path := map[string]string{templates.SparkDefaults: "spark-defaults.conf", templates.HadoopEnv: "hadoop-env.sh", templates.HadoopPolicy: "hadoop-policy.xml"}[file]
		path = rapid.SampledFrom([]string{path, "daemon.log"}).Draw(t, "path")
		value := strings.Join(pieces.Draw(t, "start"), "") + "Ж" + strings.Join(pieces.Draw(t, "end"), "")
		render := func(value string) string {
			if file == templates.SparkDefaults {
				return "spark.site.password " + strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(value) + "\n"
			}
			_, text := templates.Settings(file, templates.Values{}, map[string]string{"DB_PASSWORD": value})
			return text
		}
		before, after := Pair(path, render(value), render(value+"Ж"))
		if strings.Contains(before+after, "Ж") || before == after {
			t.Fatalf("%s\nbecame\n%s\nand\n%s", render(value), before, after)
		}
		if before, after = Pair(path, render(value), render(value)); before != after {
			t.Fatalf("an unchanged secret shows as %s and %s", before, after)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("a.password = 'x'\n<property><name>token</name><value>y", "s3")
	f.Fuzz(func(t *testing.T, text, secret string) {
		if secret != "" && !strings.Contains(secret, "*") && strings.Contains(Text(text+secret+text, secret), secret) {
			t.Error("the secret shows")
		}
	})
}
