"""Signs requests for Amazon OpenSearch Service, with Signature Version 4."""

from burstline_indexer.core.errors import BurstlineError, UsageError


class AwsSigner:
    """Uses the credentials that the AWS command line would: variables, a profile or a role."""

    def __init__(self, region: str) -> None:
        try:
            import botocore.session
        except ImportError:
            raise UsageError(
                "Signing for AWS needs botocore.",
                hint='Install burstline with its extra: pip install ".[aws]".',
            ) from None
        self._region = region
        self._session = botocore.session.get_session()

    def __call__(self, method: str, url: str, body: bytes | None) -> dict[str, str]:
        """The headers to add to this request."""
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

        request = AWSRequest(method, url, data=body)
        try:
            if (credentials := self._session.get_credentials()) is None:
                raise NoCredentialsError
            # A role's credentials rotate. Frozen ones cannot do so halfway through a signature.
            SigV4Auth(credentials.get_frozen_credentials(), "es", self._region).add_auth(request)
        except (BotoCoreError, ClientError) as error:
            raise BurstlineError(
                f"The request cannot be signed for AWS: {error}",
                hint="Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
            ) from None
        return {name.lower(): value for name, value in request.headers.items()}
