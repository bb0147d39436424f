import click


@click.command()
def doctor() -> None:
    """Check that R and lme4 work, and say how to mend them if not."""
    from rprof.workflows.doctor import doctor as diagnose

    diagnosis = diagnose()
    for check in diagnosis.passed:
        click.echo(f"ok  {check}")
    if not diagnosis.ok:
        raise click.ClickException(f"{diagnosis.problem}\n{diagnosis.remedy}")
    click.echo("rprof is ready.")
