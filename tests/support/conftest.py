collect_ignore = ["deliveries"]  # their tests run in the sandbox, as a delivery's do
