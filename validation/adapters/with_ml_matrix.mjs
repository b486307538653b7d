// The npm package ml-matrix: its SVD and its symmetric eigensolver.
import { createInterface } from "node:readline";
import { EigenvalueDecomposition, SingularValueDecomposition } from "ml-matrix";

function handleRequest({ task, matrix }) {
  if (task === "svd") {
    const svd = new SingularValueDecomposition(matrix, { autoTranspose: true });
    const vt = svd.rightSingularVectors.transpose();
    return { u: svd.leftSingularVectors.to2DArray(), s: svd.diagonal, vt: vt.to2DArray() };
  }
  if (task === "eigen") {
    // ml-matrix returns ascending values, and vectors as columns.
    const eigen = new EigenvalueDecomposition(matrix, { assumeSymmetric: true });
    const vectors = eigen.eigenvectorMatrix.transpose().to2DArray();
    return { values: eigen.realEigenvalues.toReversed(), vectors: vectors.toReversed() };
  }
  return { skip: "this adapter answers only the tasks svd and eigen" };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(handleRequest(JSON.parse(line))));
}
