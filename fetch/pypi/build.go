package pypi

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"ferry/fetch/pypi/uv"
	"ferry/internal/fault"
	"ferry/manifest"
	"ferry/manifest/requirement"
)

// builtFolder, beside the manifest, keeps the wheels that locking built. The lock pins them by path.
const builtFolder = "built-wheels"

// wheelOf returns a wheel itself, and for source the wheel built from it.
func (c *catalog) wheelOf(ctx context.Context, file *candidate) (*candidate, error) {
	if file.isWheel() {
		return file, nil
	}
	p, err := c.project(ctx, file.project)
	if err != nil {
		return nil, err
	}
	return c.build(ctx, p, file)
}

// build runs a package's own build code, once the source has matched its hashes.
func (c *catalog) build(ctx context.Context, p *project, source *candidate) (*candidate, error) {
	source.building.Lock()
	defer source.building.Unlock()
	if source.product != nil {
		return source.product, nil
	}
	if !c.MayBuild {
		return nil, fault.Input("%s must be built from source, and no package's code runs while a signing key is at hand", p.name).
			Fix("run 'ferry-bundle lock' first")
	}
	job := uv.Job{Source: source.path, Name: source.Name, Python: manifest.Series(c.Python.Version, 2)}
	if info, err := os.Stat(source.path); err != nil || !info.IsDir() {
		file, err := source.fetch(ctx, c)
		if err != nil {
			return nil, err
		}
		if err := c.checkHashes(ctx, p, source); err != nil {
			return nil, err
		}
		job.Source = file.Path
	}
	c.UI.Stepf("Building a wheel from %s", source.Name)
	var wheel string
	err := c.throughGateway(ctx, c.buildTools(ctx), func(address string) (err error) {
		job.Index = address
		wheel, err = c.tool.Build(ctx, job)
		return err
	})
	if refusal, ok := errors.AsType[*uv.Refusal](err); ok {
		err = fault.Failed("%s cannot be built from %s:\n%s", p.name, source.Name, refusal.Text).
			Fix("install what its build needs on this machine, or build it elsewhere and name its folder in python.wheels")
	}
	if err != nil {
		return nil, err
	}
	source.product = candidateAt(c.client, requirement.Location{Path: wheel})
	source.product.built = true
	return source.product, nil
}

// buildTools offers the wheels of a build's own requirements, which run on this machine and not on the target.
func (c *catalog) buildTools(ctx context.Context) offer {
	return func(name string) (map[string]*candidate, error) {
		offered, listed := map[string]*candidate{}, c.links[name]
		indexes, err := c.selectIndexes(name)
		if err != nil {
			return nil, err
		}
		for _, source := range indexes {
			files, found, err := source.Files(ctx, c.client, name, func(string) bool { return true })
			if err != nil {
				return nil, err
			}
			if found {
				listed = append(candidatesOf(files), listed...)
				break
			}
		}
		for _, file := range listed {
			if file.isWheel() { // the manifest allows only the named packages to be built
				offered[file.Name] = file
			}
		}
		return offered, nil
	}
}

// keepBuilt moves a wheel's path to builtFolder.
func (c *catalog) keepBuilt(wheel *candidate) error {
	dir := filepath.Join(c.Manifest.Dir(), builtFolder)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	wheel.path = filepath.Join(dir, wheel.Name)
	kept, err := os.Create(wheel.path)
	if err != nil {
		return err
	}
	return errors.Join(copyFile(kept, wheel.fetched.Path), kept.Close())
}
