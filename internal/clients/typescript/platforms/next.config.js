// These say only where the project is and that it is static. The rest is as a new project has it.
export default { output: "export", turbopack: { root: import.meta.dirname } };
