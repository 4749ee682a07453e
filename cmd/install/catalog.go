package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/term"
)

func catalogCommand(ui *term.UI) *cobra.Command {
	var options clusterFlags
	cmd := &cobra.Command{
		Use:     "catalog",
		Short:   "List, make or restore backups of the table catalog",
		Long:    "List the backups of the embedded table catalog, which are kept in HDFS.",
		Example: "  ferry-install catalog\n  ferry-install catalog backup\n  ferry-install catalog restore",
	}
	cmd.AddCommand(catalogBackupCommand(ui), catalogRestoreCommand(ui))
	return options.operate(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error {
		backups, err := health.CatalogBackups(ctx, f)
		if err != nil {
			return err
		}
		return options.show(ui, map[string]any{"backups": backups}, func() {
			rows := [][]string{{"BACKUP", "TIME", "SIZE"}}
			for _, backup := range backups {
				rows = append(rows, []string{backup.Name, backup.Time.Format(time.RFC3339), term.Bytes(backup.Size)})
			}
			ui.Table(rows)
			ui.Next("to add one", options.command("catalog", "backup")...)
		})
	})
}

func catalogBackupCommand(ui *term.UI) *cobra.Command {
	cmd := &cobra.Command{Use: "backup", Short: "Back the catalog up to HDFS now", Example: "  ferry-install catalog backup"}
	return catalogChange(cmd, ui, "backed up to", func(ctx context.Context, f *fleet.Fleet) (string, error) {
		if err := f.Lock(ctx); err != nil {
			return "", err
		}
		return apply.BackUpCatalog(ctx, f)
	})
}

func catalogRestoreCommand(ui *term.UI) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "restore [BACKUP]",
		Short:   "Replace the catalog with a backup, by default the newest",
		Long:    "Replace the catalog with a backup, by default the newest. Tables' files are not touched, and the replaced database stays on the master.",
		Example: "  ferry-install catalog restore\n  ferry-install catalog restore 20270102T103005.209Z-scheduled.zip",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return catalogChange(cmd, ui, "restored from", func(ctx context.Context, f *fleet.Fleet) (string, error) {
		return apply.RestoreCatalog(ctx, f, cmd.Flags().Arg(0), yes)
	})
}

// catalogChange makes cmd run work, which returns the name of a backup, on the audit trail.
func catalogChange(cmd *cobra.Command, ui *term.UI, verb string, work func(context.Context, *fleet.Fleet) (string, error)) *cobra.Command {
	var options clusterFlags
	var trail recordFlags
	trail.addTo(cmd)
	return options.operate(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error {
		var backup string
		if err := trail.record(ctx, f, nil, func() (changes []string, err error) {
			if err = apply.RequireCatalog(f); err == nil {
				backup, err = work(ctx, f)
			}
			if backup != "" {
				changes = []string{"catalog " + verb + " " + backup}
			}
			return changes, err
		}); err != nil {
			return err
		}
		return options.show(ui, map[string]string{"backup": backup}, func() {
			ui.Printf("The catalog was %s %s.", verb, backup)
			ui.Next("to list the backups", options.command("catalog")...)
		})
	})
}
