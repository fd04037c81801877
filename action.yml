name: crdlint
description: Finds the Kubernetes manifests that your cluster would refuse, and annotates them
branding:
  icon: check-square
  color: blue

inputs:
  paths:
    description: Files and folders to check, one on each line
    default: .
  crds:
    description: More CRDs (files, folders or chart archives), one on each line
    default: ""
  policies:
    description: What the cluster already holds, such as admission policies (files or folders), one on each line
    default: ""
  kubernetes-version:
    description: The release that built-in kinds are checked against, in quotes, such as "1.34"
    default: ""
  base:
    description: >-
      The branch, tag or commit that objects are checked as updates of. `auto` is the target of a
      pull request or merge queue, and nothing on other events. `none` turns the comparison off.
    default: auto
  only-new:
    description: With a base, report only the findings that the base lacks
    default: "false"
  render:
    description: Run Helm on each chart, and Kustomize for what a build leaves out
    default: "false"
  fetch-charts:
    description: Run `crdlint import --charts` first, which fetches the charts that releases name
    default: "false"
  sarif-file:
    description: Where to write a SARIF report
    default: ""
  args:
    description: More arguments for crdlint, one on each line
    default: ""
  working-directory:
    description: The folder that crdlint runs in
    default: .
  binary:
    description: A crdlint that is already installed, to use in place of the action's own
    default: ""

outputs:
  completed:
    description: Whether crdlint checked everything, with or without findings. If not, the counts are partial or empty.
    value: ${{ steps.check.outputs.completed || 'false' }}
  errors:
    description: The number of errors
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings
    value: ${{ steps.check.outputs.warnings }}
  resources:
    description: The number of objects that were read
    value: ${{ steps.check.outputs.resources }}
  skipped:
    description: The number of objects that met no schema
    value: ${{ steps.check.outputs.skipped }}

runs:
  using: composite
  # The steps start $BASH, because a search for `bash` could end in the checked repository.
  # Each script learns where the SARIF report goes, to write its own failure there.
  steps:
    - id: download
      name: Look for a release
      if: inputs.binary == ''
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/action/download.sh"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    - id: cache
      name: Restore an earlier build
      if: steps.download.outputs.cache-key
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.download.outputs.folder }}
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build crdlint
      if: steps.download.outputs.cache-key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/action/build.sh"'
      env:
        INSTALL_ROOT: ${{ steps.download.outputs.folder }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    # Saved before the check, because a failed job saves no cache at its end.
    - name: Save the build
      if: steps.download.outputs.cache-key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.download.outputs.folder }}
        key: ${{ steps.download.outputs.cache-key }}

    - id: check
      name: Check the manifests
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/action/check.sh"'
      env:
        CRDLINT: ${{ inputs.binary || steps.download.outputs.binary }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CRDS: ${{ inputs.crds }}
        INPUT_POLICIES: ${{ inputs.policies }}
        INPUT_KUBERNETES_VERSION: ${{ inputs.kubernetes-version }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ONLY_NEW: ${{ inputs.only-new }}
        INPUT_RENDER: ${{ inputs.render }}
        INPUT_FETCH_CHARTS: ${{ inputs.fetch-charts }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        EVENT_BEFORE: ${{ github.event.before }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
