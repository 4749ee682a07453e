package redact

import "regexp"

var (
	xmlProperty = regexp.MustCompile(`<property\b(?s:.*?)(?:</property>|$)`)
	xmlName     = regexp.MustCompile(`<name>\s*([^<]*?)\s*</name>|\bname="([^"]*)"`)
	xmlValue    = regexp.MustCompile(`<value>((?s:.*?))(?:</value>|$)|\bvalue="([^"]*)"`)
)

// xmlProperties finds the secrets in Hadoop's configs, where a value may come before its name.
func xmlProperties(text string) (spans []span) {
	for _, place := range xmlProperty.FindAllStringIndex(text, -1) {
		property, key := text[place[0]:place[1]], ""
		for _, name := range xmlName.FindAllStringSubmatch(property, -1) {
			if IsSecret(name[1] + name[2]) {
				key = name[1] + name[2]
			}
		}
		if key == "" {
			continue
		}
		for _, value := range xmlValue.FindAllStringSubmatchIndex(property, -1) {
			if start, end := max(value[2], value[4]), max(value[3], value[5]); !noSecret.MatchString(property[start:end]) {
				spans = append(spans, span{place[0] + start, place[0] + end, key})
			}
		}
	}
	return spans
}

// shapes are secrets whatever their key. Each starts with fixed text, which makes the search quick.
var shapes = []*regexp.Regexp{
	regexp.MustCompile(`://[^\s/:@]*:([^\s/<"]+)@`),
	regexp.MustCompile(`://[^\s/:@]*:(\d*[^\s\d/@<",;?][^\s/@<",]*/[^\s@<"]*)@`), // a password with a slash, not a port and a path
	regexp.MustCompile(`http(?:s)?://([^\s/:@<"]+)(?::|:x-oauth-basic)?@`),
	regexp.MustCompile(`jdbc:oracle:[a-z0-9]+:[^\s/@]+/([^\s<]+)@`),
	regexp.MustCompile(`uthorization["']?[:=] *["']?(?:(?i:Basic|Bearer|Negotiate|Token|ApiKey|SharedKey|Splunk) +)?([^\s"'<]+)`),
	regexp.MustCompile(`Bearer +([\w.~+/=-]{12,})`),
	regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----\s*((?s:.*?))\s*(?:-----END |$)`),
	regexp.MustCompile(`sshpass +-p *(` + quotedInLine + `|\S+)`),
	regexp.MustCompile(`curl [^\n]*?(?:-u|--user)[ =]*["']?[^\s:]+:([^\s"']+)`),
	regexp.MustCompile(`digest:[^\s:]+:([^\s,<"]+)`),        // ZooKeeper's credentials
	regexp.MustCompile(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`), // a JSON Web Token
	regexp.MustCompile(`(gh[pousr]_[A-Za-z0-9]{30,})`),
	regexp.MustCompile(`(glpat-[\w-]{20,})`),
}

func wellKnown(text string) (spans []span) {
	for _, shape := range shapes {
		for _, match := range shape.FindAllStringSubmatchIndex(text, -1) {
			if !noSecret.MatchString(text[match[2]:match[3]]) {
				spans = append(spans, span{match[2], match[3], text[match[0]:match[2]]})
			}
		}
	}
	return spans
}
