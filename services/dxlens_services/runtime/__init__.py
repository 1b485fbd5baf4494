"""What every service shares: settings, calls, gRPC and HTTP serving, metrics and logs."""

import os

# These libraries read their variables once, on import. BentoML ignores any value but "True".
os.environ["BENTOML_DO_NOT_TRACK"] = "True"
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
