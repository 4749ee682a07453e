// Package templates holds every file that Ferry writes to a host, and escapes what goes into it.
package templates

import (
	"embed"
	"fmt"
	"strings"
	"text/template"

	"al.essio.dev/pkg/shellescape"

	"ferry/internal/node"
	"ferry/internal/sizing"
)

//go:embed files settings
var sources embed.FS

var parsed = template.Must(template.New("").Option("missingkey=error").Funcs(template.FuncMap{
	"sh":     shellescape.Quote,
	"xml":    escapeXML,
	"join":   func(separator string, items []string) string { return strings.Join(items, separator) },
	"each":   wrapEach,
	"size":   Size,
	"inside": func(path, folder string) bool { return folder != "" && strings.HasPrefix(path, folder+"/") },
	"inc":    func(n int) int { return n + 1 },

	"shortName":        node.GetShortName,
	"eventLogDir":      func() string { return EventLogDir },
	"driverLogDir":     func() string { return DriverLogDir },
	"catalogBackupDir": func() string { return CatalogBackupDir },
	"warehouseDir":     func() string { return WarehouseDir },
	"yarnLogDir":       func() string { return YARNLogDir },
	"allocation":       func() int { return sizing.Allocation },
}).ParseFS(sources, "files/*", "settings/*"))

// File renders a template from the files folder.
func File(name string, values Values) string {
	var text strings.Builder
	if err := parsed.ExecuteTemplate(&text, name, values); err != nil {
		panic(err) // the templates are part of the program, and no value can make one fail
	}
	return text.String()
}

// wrapEach puts a suffix on each item and joins them with commas.
func wrapEach(suffix string, items []string) string {
	return strings.Join(items, suffix+",") + suffix
}

// Size writes MiB as the JVM and Spark read them.
func Size(mib int) string {
	if mib > 0 && mib%1024 == 0 {
		return fmt.Sprintf("%dg", mib/1024)
	}
	return fmt.Sprintf("%dm", mib)
}
