package hosts

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"ferry/internal/textfile"
	"ferry/internal/tomlfile"
)

type catalogEntry struct {
	Postgres     string        `toml:"postgres" doc:"A database for the catalog, as in postgresql://hive@192.0.2.9:5432/hive."`
	Password     tomlfile.Text `toml:"password" doc:"That database's password."`
	PasswordFile string        `toml:"password_file" doc:"A file that holds the password, on one line."`
	Metastore    tomlfile.List `toml:"metastore" doc:"The site's own metastore, as in thrift://192.0.2.9:9083."`
	BackupEvery  tomlfile.Text `toml:"backup_every" doc:"How often the embedded catalog is backed up, as in 30m. Default: 1h."`
	BackupsKept  int           `toml:"backups_kept" jsonschema:"minimum=0" doc:"How many backups of each kind are kept. Default: 72."`
}

// Catalog says where the tables' metadata is kept. With neither Postgres nor Metastores, the store is embedded.
type Catalog struct {
	// Postgres is a JDBC address.
	Postgres, User, Password string
	// Metastores are the addresses of one that the site runs itself.
	Metastores  []string
	BackupEvery time.Duration
	BackupsKept int
}

var defaultCatalog = Catalog{BackupEvery: time.Hour, BackupsKept: 72}

func (l *loader) catalog() Catalog {
	entry, catalog := l.document.Catalog, defaultCatalog
	if entry.Postgres != "" {
		l.postgres(entry, &catalog)
	} else if entry.Password != "" || entry.PasswordFile != "" {
		l.problem("catalog", "the catalog has a password but no database").Fix(`add postgres = "postgresql://USER@HOST/DATABASE"`)
	}
	for _, written := range entry.Metastore {
		for address := range strings.SplitSeq(written, ",") {
			parsed, err := url.Parse(strings.TrimSpace(address))
			if err != nil || parsed.Scheme != "thrift" || !isAddress(parsed.Hostname()) || parsed.Port() == "" {
				l.problem("catalog.metastore", "%q is not the address of a metastore", address).Fix(`write it as in "thrift://192.0.2.9:9083"`)
				continue
			}
			catalog.Metastores = append(catalog.Metastores, "thrift://"+parsed.Host)
		}
	}
	if entry.Postgres != "" && len(entry.Metastore) > 0 {
		l.problem("catalog.metastore", "an existing metastore has its own database").Fix("remove either postgres or metastore")
	}
	if entry.BackupEvery != "" {
		var err error
		if catalog.BackupEvery, err = time.ParseDuration(string(entry.BackupEvery)); err != nil || catalog.BackupEvery < time.Second {
			l.problem("catalog.backup_every", "%q is not a length of time", entry.BackupEvery).Fix(`write it with a unit, as in "30m" or "24h"`)
		}
	}
	catalog.BackupsKept = l.count("catalog.backups_kept", entry.BackupsKept, catalog.BackupsKept)
	return catalog
}

// postgres takes the address as psql or JDBC writes it. It never repeats it, since it may hold a password.
func (l *loader) postgres(entry catalogEntry, catalog *Catalog) {
	address, err := url.Parse(strings.TrimPrefix(entry.Postgres, "jdbc:"))
	if err != nil || address.Scheme != "postgresql" && address.Scheme != "postgres" || address.Host == "" || len(address.Path) < 2 {
		l.problem("catalog.postgres", "this is not the address of a PostgreSQL database").Fix(`write it as in "postgresql://hive@192.0.2.9:5432/hive"`)
		return
	}
	query := address.Query()
	inAddress, _ := address.User.Password()
	catalog.User = cmp.Or(address.User.Username(), query.Get("user"))
	catalog.Password = cmp.Or(string(entry.Password), inAddress, query.Get("password"))
	query.Del("user")
	query.Del("password")
	catalog.Postgres = "jdbc:" + (&url.URL{Scheme: "postgresql", Host: address.Host, Path: address.Path, RawQuery: query.Encode()}).String()
	if catalog.User == "" {
		l.problem("catalog.postgres", "the address names no user").Fix(`write it as in "postgresql://hive@192.0.2.9:5432/hive"`)
	}
	if entry.PasswordFile != "" {
		text, err := textfile.Read(l.file.Path(entry.PasswordFile))
		if err != nil {
			l.problem("catalog.password_file", "%v", err).Fix("put the database's password there, on one line")
		} else if catalog.Password != "" {
			l.problem("catalog.password_file", "the password is given twice").Fix("keep one")
		}
		catalog.Password = strings.TrimRight(string(text), "\r\n")
	}
	if strings.ContainsAny(catalog.User+catalog.Password, "\r\n") {
		l.problem("catalog", "the database's user or password has more than one line").Fix("keep it to one")
	}
}
