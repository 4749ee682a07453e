package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"ferry/internal/cli"
	"ferry/internal/term"
	"ferry/manifest"
	"ferry/schemas"
)

type initOptions struct {
	file                 string
	registriesOnly, json bool
}

type initReport struct {
	Manifest     string `json:"manifest"`
	Schema       string `json:"schema"`
	Requirements string `json:"requirements,omitempty"`
	Project      string `json:"project,omitempty"`
	Spark        string `json:"spark"`
}

func initCommand(ui *term.UI) *cobra.Command {
	var options initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a bundle.toml to start from",
		Long: "Write a commented bundle.toml, and beside it a schema for editors. It takes in\n" +
			"the folder's requirements.txt (or pylock.toml, or pyproject.toml) and pom.xml,\n" +
			"and the version of Spark that they name.",
		Example: "  ferry-bundle init\n  ferry-bundle init --registries-only",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return runInit(ui, options) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.file, "file", "f", defaultManifest, "write the manifest to `FILE`")
	flags.BoolVar(&options.registriesOnly, "registries-only", false, "use only PyPI, Maven and conda-forge, for a site whose one way out is a package proxy")
	cli.JSONFlag(cmd, &options.json)
	return cmd
}

func runInit(ui *term.UI, options initOptions) error {
	starter := manifest.NewStarter(filepath.Dir(options.file))
	text, err := starter.Text(options.registriesOnly)
	if err != nil {
		return err
	}
	report := initReport{Manifest: options.file, Requirements: starter.Requirements, Project: starter.Project, Spark: starter.Stack.Spark}
	if report.Schema, err = schemas.Bundle.WriteWith(options.file, text); err != nil {
		return err
	}
	if _, err := manifest.Load(options.file); err != nil {
		ui.Warnf("lock will stop at this:\n%v", err)
	}
	for _, warning := range starter.Warnings {
		ui.Warnf("%v", warning)
	}
	if stack := starter.Stack; options.registriesOnly && stack.Scala != manifest.DefaultScala(stack.Spark) {
		ui.Warnf("%s asks for Scala %s, and PyPI's Spark %s is built for %s only\n  fix: set source = \"apache\" under [spark], with a mirror if need be, or build the project for that Scala",
			starter.Project, stack.Scala, stack.Spark, manifest.DefaultScala(stack.Spark))
	}
	next := []string{ui.Program, "lock"}
	if options.file != defaultManifest {
		next = append(next, "-f", options.file)
	}
	defer ui.Next("once its [target] and versions suit you", next...)
	if options.json {
		return ui.JSON(report)
	}
	ui.Printf("Wrote %s.", report.Manifest)
	if starter.Requirements != "" {
		ui.Printf("It takes the Python packages from %s.", starter.Requirements)
	} else {
		ui.Printf("Found no requirements.txt beside it; name any Python packages under [python].")
	}
	if starter.Project != "" {
		ui.Printf("It takes the Maven project %s.", starter.Project)
	} else {
		ui.Printf("Found no pom.xml beside it; name any Maven packages or project under [maven].")
	}
	if starter.SparkFrom != "" {
		ui.Printf("Spark is %s, as in %s.", starter.Stack.Spark, starter.SparkFrom)
	}
	return nil
}
