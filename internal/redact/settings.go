package redact

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// forwardingPrefix passes the rest of a name on as a setting or a variable of its own.
	forwardingPrefix = regexp.MustCompile(`^spark\.(?:hadoop|executorEnv|yarn\.appMasterEnv|sql\.catalog\.[^.]+(?:\.hadoop)?)\.`)
	// secretSettingName is too common in logs to mark a secret there.
	secretSettingName = regexp.MustCompile(`(?i:(?:^|[._-])(?:key|sig|signature|salt|authorization))$|[a-z]Key$`)
	// knownFamily matches the namespaces of Spark, Hadoop, Hive, the JVM and Ferry, whose secrets have recognizable names.
	knownFamily = regexp.MustCompile(`^(?:spark\.(?:app\.name|archives|authenticate|barrier|blacklist|blockManager|broadcast|buffer|checkpoint|cleaner|cores|` +
		`databricks\.delta|decommission|default|deploy|driver|dynamicAllocation|eventLog|excludeOnFailure|executor|extraListeners|ferry|files|graphx|history|io|jars|` +
		`kryo|kryoserializer|local|locality|log|master|memory|metrics|network|plugins|port|pyspark|python|r|rdd|redaction|reducer|resources|rpc|scheduler|serializer|` +
		`shuffle|speculation|sql|ssl|stage|standalone|storage|streaming|submit|task|ui|unsafe|worker|yarn|acls|admin|modify|kerberos|security)(?:\.|$)|` +
		`(?:dfs|yarn|mapreduce|mapred|hadoop|ha|io|ipc|net|security|hive|metastore|datanucleus|parquet|orc|ferry|zookeeper|derby)\.|` +
		`fs\.(?:defaultFS|trash|permissions|protected|viewfs|s3a)\b|(?:java|javax|jdk|sun|com\.sun|file|user|log4j2?)\.|` +
		`(?:SPARK|PYSPARK|HADOOP|HDFS|YARN|JAVA|LC|OMP|MKL|OPENBLAS|MALLOC|ARROW|CUDA)_|(?:LANG|TZ|PYTHON[A-Z]+|[A-Z_]*PATH|NO_PROXY|no_proxy)$)`)
	// descriptiveName says that a value is a label or a choice.
	descriptiveName = regexp.MustCompile(`(?i)(?:name|mode|type|format|region|zone|level|queue|codec|compression|version|user|owner|group|team|role|class|impl|provider|` +
		`protocol|mechanism|host|hosts|servers?|endpoint|address|port|database|schema|table|topic|bucket|warehouse|path|directory|encoding|locale|strategy|policy|` +
		`size|count|timeout|interval|delay|duration|length|bytes|threads|(?:^|[._-])(?:uid|dir|db|env|environment|profile))$`)
	plainText = regexp.MustCompile(`^[\pL\pN_.,/@*+ -]*$`)
	// harmlessItem is a short number, a quantity, a path, a Java class, an IPv4 address, or a host and port.
	harmlessItem = regexp.MustCompile(`^(?:-?\d{1,5}(?:\.\d+)?|\d{1,9} ?(?i:[kmgtp]i?b?|b|ms|s|min|h|d|%)|/[\w./*-]*|(?:[a-z][a-z0-9]*\.){2,}[A-Z][\w$]*|` +
		`\d{1,3}(?:\.\d{1,3}){3}(?:/\d+)?|[a-z0-9.-]+:\d{2,5})$`)
	booleanValue = regexp.MustCompile(`^(?i:true|false|)$`)
	base64Text   = regexp.MustCompile(`^[\w+/=-]{20,}$`)
	mixedRun     = regexp.MustCompile(`[A-Za-z]\d+[A-Za-z]`)

	javaOption     = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\\.|\S)+`)
	javaOptionList = regexp.MustCompile(`^\s*["']?-(?:D[\w.-]+=|X(?:X:|m[xsn]\d|ss\d|log)|-add-|verbose|server\b|javaagent:)`)
	// hasProperty matches a command line that sets a Java or Spark property after any other argument.
	hasProperty  = regexp.MustCompile(`(?:^|\s)["']?(?:-D[\w.-]+=|--conf[ =])`)
	javaProperty = regexp.MustCompile(`^(["']?)(?:-D([^\s=]+)|(?:--conf=)?(spark\.[^\s=]+))=`)
	urlPrefix    = regexp.MustCompile(`^(?:jdbc:|[a-zA-Z][\w+.-]*://)`)
	// urlParameter ends at the separator that it starts with, so its value may contain the other one.
	urlParameter = regexp.MustCompile(`[?&]([\w. -]+)=([^&]*)|;([\w. -]+)=(\{(?:[^}]|\}\})*\}|"[^"]*"|[^;]*)`)
	urlPassword  = regexp.MustCompile(`^[\w+.:-]+://[^/:@]*:([^?]*)@`)
	urlPathToken = regexp.MustCompile(`/[^/]+`)
)

// Setting returns value as it may be shown outside the hosts. Unlike Text, it does not depend on recognizing a secret:
// it also masks each value, URL parameter and Java property that is neither of a known family nor evidently harmless.
func Setting(key, value string) string {
	return replaceSpans(value, findInSetting(key, value), maskAlways)
}

// ContainsSecret reports whether Setting masks any part of value.
func ContainsSecret(key, value string) bool { return len(findInSetting(key, value)) > 0 }

// FindSecrets returns the parts of a setting that Setting masks, also as they are escaped in URLs, XML and JSON.
func FindSecrets(key, value string) (secrets []string) {
	for _, s := range findInSetting(key, value) {
		secret := value[s.start:s.end]
		if IsPlainWord(secret) && !IsSecret(s.key) {
			continue // masking a word everywhere is too destructive for a value that only may be a secret
		}
		decoded, _ := url.PathUnescape(secret)
		quoted, _ := json.Marshal(secret)
		secrets = append(secrets, secret, decoded, url.QueryEscape(secret), escapeXML(secret), string(quoted[1:len(quoted)-1]))
	}
	// A value that is masked whole may contain a password that a program logs alone.
	for _, s := range findInText(value, false) {
		secret, _, _ := strings.Cut(value[s.start:s.end], ";")
		secrets = append(secrets, secret)
	}
	return secrets
}

// sparkValuePattern matches the values that contain a secret which SecretKeys does not name.
const sparkValuePattern = `[?&;. ](pwd|pw|pass|sig|signature|key|auth|credentials?)=|://[^/@ ]*:[^/@ ]*@|jdbc:oracle:[^/@ ]+/[^@ ]+@|private key-|authorization[:=]`

var sparkPattern = regexp.MustCompile(SecretKeys + "|" + sparkValuePattern)

// BuildSparkPattern returns a spark.redaction.regex, which Spark matches against both the name and the value of a setting.
// It lists the names of the given settings that contain a secret that the fixed part would miss.
func BuildSparkPattern(files ...map[string]string) string {
	names := map[string]bool{}
	for _, settings := range files {
		for key, value := range settings {
			for _, s := range findInSetting(key, value) {
				// A match inside the secret does not count, or the pattern would tell something about it.
				if matchesValue := sparkPattern.MatchString(value) && sparkPattern.MatchString(Setting(key, value)); !matchesValue && !sparkPattern.MatchString(key) {
					names[regexp.QuoteMeta(forwardingPrefix.ReplaceAllString(key, ""))] = true
				}
				// A Java property is also listed under its own name.
				if strings.Contains(value, "-D"+s.key+"=") && !sparkPattern.MatchString(s.key) {
					names[regexp.QuoteMeta(s.key)] = true
				}
			}
		}
	}
	if len(names) == 0 {
		return sparkPattern.String()
	}
	return sparkPattern.String() + "|(^|[.])(" + strings.Join(slices.Sorted(maps.Keys(names)), "|") + ")$"
}

// settingSpans caches findInSetting, since a plan classifies the same overrides for every tree of every host.
var settingSpans sync.Map

// findInSetting returns a slice that the caller may modify.
func findInSetting(key, value string) []span {
	spans, cached := settingSpans.Load([2]string{key, value})
	if !cached {
		spans = classifySetting(key, value)
		settingSpans.Store([2]string{key, value}, spans)
	}
	return slices.Clone(spans.([]span))
}

func classifySetting(key, value string) []span {
	name := forwardingPrefix.ReplaceAllString(key, "")
	whole := []span{{0, len(value), key}}
	switch {
	case booleanValue.MatchString(value):
		return nil
	case IsSecret(key) || secretSettingName.MatchString(name) || looksGenerated(value):
		return whole
	case javaOptionList.MatchString(value) || knownFamily.MatchString(name) && hasProperty.MatchString(value):
		return append(findInJavaOptions(value, knownFamily.MatchString(name)), findInText(value, false)...)
	case urlPrefix.MatchString(value):
		return append(findInURL(value), findInText(value, false)...)
	case knownFamily.MatchString(name) || descriptiveName.MatchString(name) && plainText.MatchString(value) || isHarmless(value):
		return findInText(value, false)
	}
	return whole
}

func isHarmless(value string) bool {
	return !slices.ContainsFunc(strings.Split(value, ","), func(item string) bool { return !harmlessItem.MatchString(strings.TrimSpace(item)) })
}

// looksGenerated recognizes a random key in base64 or hexadecimal, whose letters and digits alternate. A path is exempt.
func looksGenerated(value string) bool {
	isPath := strings.HasPrefix(value, "/") && !strings.ContainsAny(value, "+=")
	return !isPath && base64Text.MatchString(value) && len(mixedRun.FindAllString(value, 3)) == 3
}

// findInJavaOptions classifies each -D or --conf property as a setting. Unless the list is of a known family, it masks arguments that are no options.
func findInJavaOptions(options string, isKnown bool) (spans []span) {
	for _, bounds := range javaOption.FindAllStringIndex(options, -1) {
		option := options[bounds[0]:bounds[1]]
		match := javaProperty.FindStringSubmatch(option)
		if match == nil {
			if !isKnown && !javaOptionList.MatchString(option) {
				spans = append(spans, span{start: bounds[0], end: bounds[1]})
			}
			continue
		}
		start, value := bounds[0]+len(match[0]), strings.TrimSuffix(option[len(match[0]):], match[1])
		if oneString.MatchString(value) {
			start, value = start+1, value[1:len(value)-1]
		}
		spans = append(spans, shiftSpans(findInSetting(match[2]+match[3], value), start)...)
	}
	return spans
}

// findInURL classifies each parameter as a setting, and finds tokens in the path of an HTTP address.
func findInURL(address string) (spans []span) {
	for _, match := range urlParameter.FindAllStringSubmatchIndex(address, -1) {
		group := match[2:6]
		if group[0] < 0 {
			group = match[6:]
		}
		spans = append(spans, shiftSpans(findInSetting(address[group[0]:group[1]], address[group[2]:group[3]]), group[2])...)
	}
	if match := urlPassword.FindStringSubmatchIndex(address); match != nil && match[2] < match[3] {
		spans = append(spans, span{start: match[2], end: match[3]})
	}
	base, _, _ := strings.Cut(address, "?")
	if scheme, rest, _ := strings.Cut(base, "://"); scheme == "http" || scheme == "https" {
		for _, bounds := range urlPathToken.FindAllStringIndex(rest, -1) {
			if LooksLikeToken(rest[bounds[0]+1 : bounds[1]]) {
				spans = append(spans, shiftSpans([]span{{start: bounds[0] + 1, end: bounds[1]}}, len(base)-len(rest))...)
			}
		}
	}
	return spans
}

func shiftSpans(spans []span, offset int) []span {
	for i := range spans {
		spans[i].start += offset
		spans[i].end += offset
	}
	return spans
}
