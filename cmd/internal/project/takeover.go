package project

import (
	"errors"
	"slices"

	"agentpack/cmd/internal/trust"
	"agentpack/lock"
	"agentpack/lock/manifest"
)

// ReadAny is Read for the one command that takes over a lock of the original
// agentpack. It returns the manifest to save and the pins to start from.
func (p *Project) ReadAny() (manifestData []byte, old *lock.Lock, notes []string, err error) {
	if err := p.Read(); !errors.As(err, new(*lock.OriginalError)) || p.Locked {
		return p.ManifestData, p.Lock, nil, err
	}
	original, err := lock.ParseOriginal(p.Shown(p.File(lock.FileName)), p.LockData)
	if err != nil {
		return nil, nil, nil, err
	}
	data, notes := p.ManifestData, original.Notes
	// Beside an empty [dependencies], the original takes its lock for the list.
	for _, pin := range original.Packages {
		if len(p.Manifest.Dependencies) == 0 && pin.Direct {
			if data, err = manifest.SetDependency(data, manifest.Dependency{Module: pin.Module, Git: pin.Git, Dir: pin.Path}); err != nil {
				return nil, nil, nil, err
			}
			notes = append(notes, pin.Module+" was only in the lock, and is now a dependency in "+manifest.FileName)
		}
	}
	for _, module := range original.Disabled {
		if data, err = disableEverywhere(data, "package:"+module); err != nil {
			return nil, nil, nil, err
		}
		notes = append(notes, module+" was in disabled_plugins, and is now disabled in every mode")
	}
	return data, &lock.Lock{Packages: original.Packages, Servers: original.Servers}, notes, nil
}

func disableEverywhere(data []byte, selector string) ([]byte, error) {
	m, err := manifest.Parse(manifest.FileName, data)
	if err != nil {
		return nil, err
	}
	for _, name := range m.ModeNames() {
		if mode, _ := m.Mode(name); !slices.Contains(mode.Disable, selector) {
			mode.Disable = append(slices.Clone(mode.Disable), selector)
			if data, err = manifest.SetMode(data, name, mode); err != nil {
				return nil, err
			}
		}
	}
	return data, nil
}

// Outside returns the consents that reading a manifest's local packages takes.
func (p *Project) Outside(m *manifest.Manifest) ([]trust.Action, error) {
	dirs, err := p.localDirs(m)
	return outside(dirs), err
}
