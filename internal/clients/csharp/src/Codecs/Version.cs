#nullable enable
// Wire.Runtime is for generated code alone, and changes between releases. It is public
// only so that a protocol can be in another assembly, where IntelliSense then hides it.
namespace Wire.Runtime
{
    using System.ComponentModel;

    /// <summary>
    /// Every generated file names this type. Its number changes whenever generated code
    /// and the runtime stop fitting each other, so that a mix of releases does not compile.
    /// </summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public interface IRegenerateEveryProtocolWithOneWiregen3
    {
    }
}
