package shell

import "strings"

// Options are a command's options with their values, by spelling: "-e", "--glob".
type Options map[string][]string

// Values returns the values of the space-separated options. One that takes no
// value has "".
func (o Options) Values(names string) (values []string) {
	for name := range strings.FieldsSeq(names) {
		values = append(values, o[name]...)
	}
	return values
}

// Has reports whether one of the space-separated options is given.
func (o Options) Has(names string) bool { return o.Values(names) != nil }

// Getopt splits arguments as GNU programs do. valued lists, between spaces, the
// options that take a value.
func Getopt(args []string, valued string) (options Options, operands []string) {
	options = Options{}
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		switch arg := args[i]; {
		case arg == "--":
			return options, append(operands, args[i+1:]...)
		case isShort(arg):
			for name, value = arg[:2], arg[2:]; value != "" && !among(name, valued); name, value = "-"+value[:1], value[1:] {
				options[name] = append(options[name], "")
			}
			joined = value != ""
		case !strings.HasPrefix(arg, "--"):
			operands = append(operands, arg)
			continue
		}
		if !joined && among(name, valued) && i+1 < len(args) {
			i++
			value = args[i]
		}
		options[name] = append(options[name], value)
	}
	return options, operands
}

func operands(args []string, valued string) []string {
	_, list := Getopt(args, valued)
	return list
}

func isShort(arg string) bool { return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' }

func among(word, list string) bool {
	for each := range strings.FieldsSeq(list) {
		if each == word {
			return true
		}
	}
	return false
}
