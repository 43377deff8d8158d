schema: olmcompat/waivers/v1
waivers:
  - {rule: no-upgrade-path, package: "dem*", channel: stable, versions: "..1.0", message: OLM v0 only, reason: Nobody runs 1.0.0.}
