# require_serial gives all the files to one process, which then does each module once.
- id: tfrewrite-check
  name: tfrewrite check
  description: Report faults in Terraform's kubernetes, helm and kubectl providers.
  entry: tfrewrite check
  language: python
  files: &terraform '\.(tf|tofu|tf\.json|tofu\.json|hcl)$'
  exclude: &not_configuration '(^|/)\.terraform\.lock\.hcl$|\.(tftest|tofutest)\.hcl$'
  require_serial: true

- id: tfrewrite-fix
  name: tfrewrite fix
  description: Repair Terraform's kubernetes, helm and kubectl providers in place.
  entry: tfrewrite fix
  language: python
  files: *terraform
  exclude: *not_configuration
  require_serial: true
