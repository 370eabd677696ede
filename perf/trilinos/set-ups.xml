<!--
  Each sublist is one solver for breccia-perf-trilinos.
    type              breccia, MueLu, or a name that Ifpack2's factory knows
    parameters        for that type
    Belos             the Krylov method; left out, breccia's own
    Belos parameters  for that method
    blocks            whether the matrix is a BlockCrsMatrix, as by default, or a CrsMatrix
    scale             whether the preconditioner gets a CrsMatrix whose diagonal blocks were scaled to the
                      identity, off the clock. Without that, point methods meet zero pivots.
-->
<ParameterList>
  <ParameterList name="blocks">
    <Parameter name="type" type="string" value="breccia"/>
  </ParameterList>
  <ParameterList name="points">
    <Parameter name="type" type="string" value="breccia"/>
    <Parameter name="blocks" type="bool" value="false"/>
  </ParameterList>
  <ParameterList name="belos-cpr">
    <Parameter name="type" type="string" value="breccia"/>
    <Parameter name="blocks" type="bool" value="false"/>
    <Parameter name="Belos" type="string" value="Pseudoblock GMRES"/>
    <ParameterList name="Belos parameters">
      <Parameter name="Num Blocks" type="int" value="100"/>
      <Parameter name="Orthogonalization" type="string" value="DGKS"/>
    </ParameterList>
  </ParameterList>
  <ParameterList name="rbiluk">
    <Parameter name="type" type="string" value="RBILUK"/>
    <ParameterList name="parameters">
      <Parameter name="fact: iluk level-of-fill" type="int" value="1"/>
    </ParameterList>
    <Parameter name="Belos" type="string" value="BiCGStab"/>
  </ParameterList>
  <ParameterList name="riluk">
    <Parameter name="type" type="string" value="RILUK"/>
    <Parameter name="blocks" type="bool" value="false"/>
    <Parameter name="scale" type="bool" value="true"/>
    <Parameter name="Belos" type="string" value="BiCGStab"/>
  </ParameterList>
  <ParameterList name="sgs">
    <Parameter name="type" type="string" value="RELAXATION"/>
    <Parameter name="blocks" type="bool" value="false"/>
    <Parameter name="scale" type="bool" value="true"/>
    <ParameterList name="parameters">
      <Parameter name="relaxation: type" type="string" value="Symmetric Gauss-Seidel"/>
    </ParameterList>
    <Parameter name="Belos" type="string" value="BiCGStab"/>
  </ParameterList>
  <ParameterList name="muelu">
    <Parameter name="type" type="string" value="MueLu"/>
    <Parameter name="blocks" type="bool" value="false"/>
    <Parameter name="scale" type="bool" value="true"/>
    <ParameterList name="parameters">
      <Parameter name="multigrid algorithm" type="string" value="unsmoothed"/>
      <Parameter name="reuse: type" type="string" value="RP"/>
      <Parameter name="coarse: max size" type="int" value="1000"/>
      <Parameter name="smoother: type" type="string" value="RELAXATION"/>
      <ParameterList name="smoother: params">
        <Parameter name="relaxation: type" type="string" value="Symmetric Gauss-Seidel"/>
      </ParameterList>
    </ParameterList>
    <Parameter name="Belos" type="string" value="Pseudoblock GMRES"/>
    <ParameterList name="Belos parameters">
      <Parameter name="Num Blocks" type="int" value="100"/>
      <Parameter name="Orthogonalization" type="string" value="DGKS"/>
    </ParameterList>
  </ParameterList>
</ParameterList>
