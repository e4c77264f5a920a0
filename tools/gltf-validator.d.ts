// The part of Khronos's validator that we call. Its package has no types.
declare module "gltf-validator" {
  /** `severity` is 0 for an error, 1 for a warning, 2 for information and 3 for a hint. */
  type Message = { code: string; message: string; severity: number; pointer?: string };
  type Report = { issues: { numErrors: number; numWarnings: number; messages: Message[] } };
  type Options = { uri?: string; maxIssues?: number; externalResourceFunction?: (uri: string) => Promise<Uint8Array> };
  export function validateBytes(data: Uint8Array, options?: Options): Promise<Report>;
}
