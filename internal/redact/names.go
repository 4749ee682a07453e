package redact

import (
	"regexp"
	"strings"
)

// SecretKeys matches the names of secrets, in a syntax that Java reads too.
const SecretKeys = `(?i)secret|password|passwd|passphrase|passcode|token|(access|account|api|private)[._-]?key|(^|[._-])sas([._-]|$)|` +
	`(pwd|credentials?|(^|[._-])(pw|pass|auth|creds?|cookie|pin|psk|jwt|bearer)|(store|key|bind|db|root)(pass|pw)|user[._-]?info|` +
	`(app|auth|client|encryption|hmac|license|master|sas|session|shared|signing)[._-]?key|(keytab|credentials?|key)[._-]?(contents?|data|base64|b64|json|pem))$`

// Every name that SecretKeys or secretParameter matches contains one of these. Searching for them first keeps long logs fast.
var hints = []string{"secret", "pass", "token", "key", "cred", "pw", "sas", "auth", "cookie", "pin", "psk", "jwt", "bearer", "sig", "userinfo", "user.info", "user_info", "user-info"}

var (
	// secretKey includes Spark's default spark.redaction.regex and Hadoop's sensitive-config-keys.
	secretKey = regexp.MustCompile(SecretKeys)
	// switchKey only mentions a secret.
	switchKey = regexp.MustCompile(`(?i)\.(enabled?|lifetime|interval)$`)
	// secretParameter is a secret's name only in a URL or a connection string.
	secretParameter = regexp.MustCompile(`(?i)^(key|sig|(x-\w+-)?signature)$`)
	camelCaseBreak  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// tokenizerWords contain "token" and are common in the logs of machine learning jobs.
	tokenizerWords = strings.NewReplacer("tokeniz", "", "tokenis", "")
)

// IsSecret reports whether a setting's name suggests that its value is a secret.
func IsSecret(key string) bool {
	if switchKey.MatchString(key) {
		return false
	}
	matches := func(name string) bool { return secretKey.MatchString(tokenizerWords.Replace(strings.ToLower(name))) }
	return matches(key) || key != strings.ToLower(key) && matches(camelCaseBreak.ReplaceAllString(key, "$1.$2"))
}
