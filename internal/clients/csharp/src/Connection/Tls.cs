#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
namespace Wire.Runtime
{
    using System;
    using System.IO;
    using System.Net.Security;
    using System.Security.Authentication;

    internal static class Tls
    {
        /// <summary>Runs the handshake over plain, which the result then owns.</summary>
        public static Stream Secure(Stream plain, string host, RemoteCertificateValidationCallback? checkCertificate)
        {
            var secure = new SslStream(plain, leaveInnerStreamOpen: false, checkCertificate);
            try
            {
                secure.AuthenticateAsClient(host);
                return secure;
            }
            catch (AuthenticationException error) when (error.GetBaseException().Message.Contains("CERTIFICATE_VERIFY_FAILED"))
            {
                // That code is all that Mono says about a certificate, and only in an inner exception.
                secure.Dispose();
                string cause = checkCertificate != null
                    ? "checkCertificate refused the server's certificate"
                    : "the server's certificate is not from an issuer that this system trusts, has expired, or is not for " + host;
                throw new AuthenticationException(cause);
            }
            catch (Exception)
            {
                secure.Dispose();
                throw;
            }
        }
    }
}
#endif
